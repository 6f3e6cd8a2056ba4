"""Building programs on a host, and its cache of builds."""
