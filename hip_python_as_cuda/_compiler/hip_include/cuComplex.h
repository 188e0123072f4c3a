// CUDA's names for HIP's complex numbers, which are built in.
#pragma once

typedef hipFloatComplex cuFloatComplex, cuComplex;
typedef hipDoubleComplex cuDoubleComplex;

#define make_cuComplex make_hipComplex
#define make_cuFloatComplex make_hipFloatComplex
#define make_cuDoubleComplex make_hipDoubleComplex
#define cuCreal hipCreal
#define cuCrealf hipCrealf
#define cuCimag hipCimag
#define cuCimagf hipCimagf
#define cuConj hipConj
#define cuConjf hipConjf
#define cuCadd hipCadd
#define cuCaddf hipCaddf
#define cuCsub hipCsub
#define cuCsubf hipCsubf
#define cuCmul hipCmul
#define cuCmulf hipCmulf
#define cuCdiv hipCdiv
#define cuCdivf hipCdivf
#define cuCabs hipCabs
#define cuCabsf hipCabsf
#define cuCfma hipCfma
#define cuCfmaf hipCfmaf
#define cuComplexFloatToDouble hipComplexFloatToDouble
#define cuComplexDoubleToFloat hipComplexDoubleToFloat
