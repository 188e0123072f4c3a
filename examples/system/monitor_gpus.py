"""Prints what each AMD GPU of the machine is doing. It needs AMD SMI and the driver, but not the HIP runtime."""

from hip import monitoring

MIB = 2**20

for gpu in monitoring.gpus():
    print(f"{gpu.index}: {gpu.name} ({gpu.architecture}) at {gpu.pci_bus_id}")
    print(f"   load {gpu.load} %, {gpu.temperature} °C, {gpu.power} W")
    used, total = gpu.memory_used, gpu.memory_total
    if used is not None and total is not None:
        print(f"   memory {used // MIB} of {total // MIB} MiB")
    for process in gpu.processes or []:
        print(f"   process {process.pid} ({process.name}): {process.memory_used // MIB} MiB")
