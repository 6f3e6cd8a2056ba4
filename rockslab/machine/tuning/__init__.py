"""The inventory's `tuning`: what is asked for, and whether a host can give it. Pure decisions only."""
