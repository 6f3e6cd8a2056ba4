"""The table of docs/performance.md: how often a step is placed rightly, and how often there is a false alarm."""

from tests.history.simulation import KINDS, false_alarm_rate, placing_rate

if __name__ == "__main__":
    for kind in KINDS:
        print(f"| {kind.__name__} | {placing_rate(kind, 2000, 7):.1%} | {false_alarm_rate(kind, 2000, 7):.1%} |")
