from hip_python_as_cuda._aliases import TYPE_CHECKING, stand_for

if TYPE_CHECKING:
    from hip_python_as_cuda.cuda import *  # noqa: F403

stand_for(__name__)
