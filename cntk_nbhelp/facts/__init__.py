"""Each module finds what several rules need to know about one subject, such as a feed, layers, readers or paths."""
