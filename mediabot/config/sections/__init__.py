"""Every setting, declared once. Each module here declares the sections of one subject."""
