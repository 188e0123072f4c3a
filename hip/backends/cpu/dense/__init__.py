"""Dense linear algebra that hipBLAS, hipBLASLt and hipSOLVER share."""
