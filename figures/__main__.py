import io
import sys
from pathlib import Path

from PIL import Image

from figures import drawers

ASSIGNMENTS = Path(__file__).parents[1] / "assignments"

for assignment in sys.argv[1:] or sorted(p.parent.name for p in ASSIGNMENTS.glob("*/handout.md")):
    for name, draw in drawers(assignment).items():
        path = ASSIGNMENTS / assignment / "figures" / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        full = io.BytesIO()
        draw().savefig(full, format="png", dpi=100)
        # Few colours keep the file small, and every notebook carries a copy of it.
        small = Image.open(full).convert("RGB").quantize(48, Image.Quantize.MAXCOVERAGE)
        small.save(path, optimize=True)
        print(f"{path.stat().st_size:6} bytes  {path}")
