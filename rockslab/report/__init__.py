"""Results for people: the terminal summary and the HTML report, both made of the same tables."""
