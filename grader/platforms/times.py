"""Times as course sites print them: in the site's language, and without a zone."""

import re
import unicodedata
from datetime import datetime

TIME = re.compile(
    r"(?P<date>.*[0-9]{4}.*?)\s(?P<hour>[0-9]{1,2})[:_.h]?(?P<minute>[0-9]{2})(?P<half>\s?\D*)"
)
# In English, French, Spanish, Portuguese, German and Dutch. A month may be cut short.
_MONTHS = (
    "january janvier enero janeiro januari",
    "february fevrier febrero fevereiro februari",
    "march mars marzo marco maart mrt mrz",
    "april avril abril",
    "may mai mayo maio mei",
    "june juin junio junho",
    "july juillet julio julho",
    "augustus aout agosto",
    "september septembre septiembre setembro",
    "october octobre octubre outubro oktober",
    "november novembre noviembre novembro",
    "december decembre diciembre dezembro dezember",
)


def parse_time(text: str) -> str:
    """ISO 8601, or empty where the date is unknown or could be read in two ways."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:60])).lower()
    if not (match := TIME.fullmatch(unicodedata.normalize("NFC", plain))):
        return ""
    numbers = [int(number) for number in re.findall("[0-9]+", match["date"])]
    starts = [f" {word}" for word in re.findall(r"[^\W\d]{3,}", match["date"])]
    months = [n for n, names in enumerate(_MONTHS, 1) if any(s in f" {names}" for s in starts)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    hour, words = int(match["hour"]), match["date"] + match["half"]
    if half := re.search(r"(\bp\.? ?m\b|오후|午後|下午)|\ba\.? ?m\b|오전|午前|上午", words):
        hour = hour % 12 + (12 if half[1] else 0)
    elif hour <= 12 and match["half"].strip(" .") not in ("", "h", "uhr", "uur"):
        return ""  # the word may mean the afternoon
    try:
        year, month, day = numbers
        time = datetime(year, month, day, hour, int(match["minute"]))
    except (ValueError, OverflowError):
        return ""
    return time.isoformat() if 1990 < year < 2200 else ""  # other calendars count other years
