import gc
import os

# As in the command: each of pytest's workers has one core, and a report keeps most of the objects that it makes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 20, 50)


def pytest_collection_modifyitems(items):
    """Modules with a slow test go first, so that no worker is left to finish a long one alone."""
    slow_modules = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_modules)
