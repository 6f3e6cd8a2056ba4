"""CPU profiles: where a step spent its CPU time, and how that differs between two builds."""
