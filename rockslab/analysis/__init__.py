"""What is concluded from results: comparisons, changes over time, the commit at fault, and profiles."""
