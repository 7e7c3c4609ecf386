"""The two lists that every report has: its findings, and its notes."""

from eigenatlas.notes import shareable
from eigenatlas.report.blocks import Bullets, Section
from eigenatlas.report.subject import MapSubject, Subject


def in_short(subject: Subject | MapSubject) -> Section:
    return Section("in-short", "In short", [Bullets(subject.analysis.sentences())])


def notes(subject: Subject | MapSubject) -> Section:
    shown = [shareable(note) for note in subject.analysis.notes]
    return Section(
        "notes", "Notes", [Bullets(shown or ["Nothing was left out, and every choice was yours."])]
    )
