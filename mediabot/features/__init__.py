"""What users see. Each module here offers one `feature` and imports no other."""
