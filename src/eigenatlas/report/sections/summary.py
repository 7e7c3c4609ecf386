"""The two lists that every report has: its findings, and its notes."""

from eigenatlas.notes import shareable
from eigenatlas.report.blocks import Bullets, Section
from eigenatlas.report.subject import MapSubject, Subject


def in_short(subject: Subject | MapSubject) -> Section | None:
    sentences = subject.analysis.sentences()
    return Section("in-short", "In short", [Bullets(sentences)]) if sentences else None


def notes(subject: Subject | MapSubject) -> Section:
    shown = [shareable(note) for note in subject.analysis.notes]
    return Section(
        "notes", "Notes", [Bullets(shown or ["Nothing was left out, and every choice was yours."])]
    )
