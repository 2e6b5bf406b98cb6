"""The loop, tasks, and the small interfaces to everything outside the process."""
