"""What a person asks to be told: a summary of each device, and what a rule or a property means."""
