from hip._rocm_names.paths import get_clang_resource_dir, get_library_path

__all__ = ["get_clang_resource_dir", "get_library_path"]
