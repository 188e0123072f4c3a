from hip_python_as_cuda._aliases import TYPE_CHECKING
from hip_python_as_cuda._giving_way import stand_for_unless_on_nvidia

if TYPE_CHECKING:
    from hip_python_as_cuda.pynvml import *  # noqa: F403

stand_for_unless_on_nvidia(__name__)
