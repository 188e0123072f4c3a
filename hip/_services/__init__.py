"""What the call path asks of HIP: facts about devices, code objects and kernel signatures."""
