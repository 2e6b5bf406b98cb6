"""The rules that `FakeServer` applies, each as a real server was seen to apply it."""
