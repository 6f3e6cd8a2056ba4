"""Why a number is what it is: the limiter of a measurement, the cost of its operations, and why two sides differ."""
