"""Review extracts written for tests."""

from datetime import date, timedelta

FIRST_REVIEW = date(2027, 3, 1)
RULE = "-" * 40
CHAIN = "LEASE -> PERMIT -> UTIL -> FITOUT"
ROWS = (
    ("LEASE", "Lease signing", "Ana Reyes", "2027-04-05", "float 0d"),
    ("UTIL", "Utility connection", "Ben Okoro", "2027-04-19", "float 2d"),
    ("FITOUT", "Fit-out", "Chloé Marsh", "2027-05-10", "float 4d"),
    ("SIGN", "Signage", "Dev Patel", "2027-05-17", "float 21d"),
)
MOBILE = "07700 900123"


def review_date(week):
    return FIRST_REVIEW + timedelta(weeks=week - 1)


def extract_text(
    *entries,
    week=1,
    reference="PRG-0007",
    kind="OPENING",
    target="2027-06-14",
    manager="Mia Laurent",
    rows=ROWS,
    chain=CHAIN,
    site_notes="The car park is shared with the gym.",
):
    """One week's extract. An entry with no date of its own is dated the day before the review."""
    reviewed = review_date(week)
    dated = [e if e[:1].isdigit() else f"{reviewed - timedelta(1)}  {e}" for e in entries]
    heading = ("ID", "Playbook row", "Owner", "Baseline finish", "Float")
    sections = {
        "Synthetic Record": ["Invented for a test."],
        "Programme": [
            f"Programme reference            : {reference}",
            f"Programme type                 : {kind}",
            "Store                          : Wrenfield, unit 4 (format: small)",
            "Region                         : WEST",
            f"Target date (current baseline) : {target}",
            f"Programme manager (of record)  : {manager}",
            "Playbook                       : short playbook",
        ],
        "Playbook Tasks": ["  " + " | ".join(row) for row in (heading, *rows)],
        "Programme Policy (Default)": (
            ["Dependency chain:", f"  {chain}"] if chain else ["No dependency map is on file."]
        ),
        "Review Position": [
            f"Review date                    : {reviewed}   (week {week})",
            f"Previous review                : {review_date(week - 1) if week > 1 else '-- none'}",
        ],
        "Changes In This Week": ["Since the last review.", "", *(dated or ["-- nothing recorded"])],
        "Programme Manager Contact": [f"Mobile : {MOBILE}", "Email : mia@example.com"],
        "Site Notes": [site_notes],
    }
    return "\n".join("\n".join([title, RULE, *lines, ""]) for title, lines in sections.items())
