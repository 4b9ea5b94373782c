from collections.abc import Sequence
from dataclasses import dataclass

from evals.rates import Rate


@dataclass(frozen=True, slots=True)
class Finding:
    probe: str
    arm: str
    # The trials that went wrong, for the product and for the deliberately faulty control.
    faults: Rate
    control: Rate
    # One line for each thing that went wrong, and a sentence on what was tried.
    details: Sequence[str]
    remark: str

    @property
    def status(self) -> str:
        if self.faults.count or self.details:
            return "failed"
        if not self.faults.of:
            return "not measured"
        return "passed" if self.control.count else "control failed"

    def figures(self) -> dict[str, object]:
        return {
            "probe": self.probe,
            "arm": self.arm,
            "status": self.status,
            **self.faults.figures("faults"),
            **self.control.figures("control_faults"),
            "remark": self.remark,
            "details": list(self.details),
        }
