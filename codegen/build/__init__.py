"""What to generate and compile. Ninja runs the steps, in parallel, and only those that are out of date."""
