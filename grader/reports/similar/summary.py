"""Likely copies, in words and as JSON."""

import msgspec

from grader.reports.plain import counted
from grader.reports.similar.features import OTHER
from grader.reports.similar.findings import Findings
from grader.reports.similar.pairs import Pair


def reasons(pair: Pair) -> str:
    alike = [match for match in pair.matches if match.part != OTHER]
    said = f"{len(alike)} of {counted(pair.answered, 'exercise')} alike"
    if unique := sum(match.others == 0 for match in alike):
        said += f", {unique} as in no other submission"
    parts = [said] if pair.answered else []
    if pair.written:
        parts.append(f"the written answer to {', '.join(pair.written)} alike")
    if pair.mistakes:
        parts.append(f"the same rare mistake in {', '.join(pair.mistakes)}")
    if pair.comments:
        parts.append(f"{counted(pair.comments, 'rare comment line')} in common")
    return "; ".join(parts)


def as_json(findings: Findings) -> bytes:
    pairs = [
        {
            "students": pair.students,
            "evidence": pair.evidence,
            "exercises": [
                {"name": match.part, "others": match.others}
                for match in pair.matches
                if match.part != OTHER
            ],
            "mistakes": pair.mistakes,
            "comments": pair.comments,
            "written": pair.written,
        }
        for pair in findings.pairs
    ]
    report = {
        "compared": len(findings.students),
        "threshold": round(findings.threshold, 1),
        "pairs": pairs,
        "bundled": [
            {"student": copy.student, "answer": copy.answer, "share": copy.share}
            for copy in findings.bundled
        ],
        "notices": findings.notices,
    }
    return msgspec.json.format(msgspec.json.encode(report))
