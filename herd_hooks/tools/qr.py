"""A QR code for the terminal."""

import io

import segno


def qr_code(text: str) -> str:
    """In black on white whatever the terminal's colours are, since some phones read nothing else."""
    segno.make_qr(text).terminal(drawn := io.StringIO(), border=2, compact=True)
    return "\n".join(f"\x1b[97;40m{line}\x1b[0m" for line in drawn.getvalue().splitlines())
