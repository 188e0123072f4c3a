"""The names that hiprtc has built in and CUDA defines differently, or leaves to the program.

Each is renamed to `__native_NAME` by a `-D` option, which reaches hiprtc's built-in header. The program starts by
undefining it again, and our headers then give it CUDA's meaning.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import product

# As in a shell, a{b,c} stands for ab and ac.
_EVERYWHERE = """
    {,make_}{char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double}{1,2,3,4}
    uchar ushort uint ulong ullong lane_mask texture powi powif cooperative_groups min max
    atomic{Add,Sub,Exch,Min,Max,Inc,Dec,And,Or,Xor,CAS}{,_system} __ld{g,ca,cg,cs}
    __{popc,ffs,clz}{,ll} __{,r,u,ur}hadd __sad __usad __fns __saturatef

    __{f,d}{add,sub,mul,div,rcp,sqrt}_r{n,z,u,d} __{fma,fmaf,double2float}_r{n,z,u,d} __frsqrt_rn
    __{float,double,half}2{int,uint,ll,ull}_r{n,z,u,d} __{int,uint,ll,ull}2{float,double,half}_r{n,z,u,d}

    {,__}half{,2} __half{,2}_raw make_half2 __half2{short,ushort}_r{n,z,u,d} __{short,ushort,float}2half_r{n,z,u,d}
    __{float,double,low,high}2half __{half,halves,low,high,lows,highs}2half2 __{float2,floats2,float22}half2_rn
    __{half,low,high}2float __half22float2 __half_as_{,u}short __{,u}short_as_half __lowhigh2highlow
    __h{add,sub,mul}{,2}{,_rn,_sat} __hfma{,2}{,_sat} __h{,2}div __h{abs,neg,isnan,isinf}{,2} __h{min,max}{,2}{,_nan}
    __h{eq,ne,lt,le,gt,ge}{,u}{,2} __hb{eq,ne,lt,le,gt,ge}{,u}2
    h{,2}{ceil,floor,rint,trunc,sqrt,rsqrt,rcp,exp,exp2,exp10,log,log2,log10,sin,cos}
"""
_ON_ROCM = """
    dim3 threadIdx blockIdx blockDim gridDim cyl_bessel_i1 ilogb{,f} scalbln{,f} tex1Dfetch tex2Dgather
    tex{1D,2D,3D,Cubemap,1DLayered,2DLayered,CubemapLayered}{,Lod,Grad}
    surf{1D,2D,3D,Cubemap,1DLayered,2DLayered,CubemapLayered}{read,write}
"""


def _expanded(pattern: str) -> list[str]:
    choices = [part.split(",") for part in re.split("[{}]", pattern)]
    return ["".join(parts) for parts in product(*choices)]


@cache
def names(backend: str) -> list[str]:
    patterns = _EVERYWHERE + _ON_ROCM if backend == "rocm" else _EVERYWHERE
    return sorted({name for pattern in patterns.split() for name in _expanded(pattern)})
