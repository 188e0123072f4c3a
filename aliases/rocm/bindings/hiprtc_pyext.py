from hip.hiprtc_pyext import HiprtcLinkCreateOpts, hiprtcLinkCreate2

__all__ = ["HiprtcLinkCreateOpts", "hiprtcLinkCreate2"]
