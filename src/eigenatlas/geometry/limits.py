"""What counts as rounding, and how many links a job may ask for."""

from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Part, Setting

# Lengths that differ by less than this share of their coordinates' size are equal. It is well above
# machine precision, because centroids and reprojected points carry the error of many operations.
ROUNDING = 1e-13

MOST_LINKS = 100_000_000
# The remedy in many messages, because any rows have nearest neighbours.
KNN = Note("nearest neighbours with knn (", Setting("weights", "knn:8"), ")")


def check_link_count(links: float, cause: str, *remedy: Part) -> None:
    """Refuse a job of more than `MOST_LINKS` links before it fills the memory."""
    if links > MOST_LINKS:
        raise InputError(
            f"{cause} would make about {float(f'{links:.3g}'):,.0f} links, and the limit is {MOST_LINKS:,}. ",
            *remedy,
        )
