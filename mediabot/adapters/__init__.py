"""The only code that touches sockets, TLS, urllib, subprocess, threads or the wall clock."""
