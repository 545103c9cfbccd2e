"""What a device's properties say about the hardware and what it can do."""
