# Telling whether an int is an address, by asking the operating system what is mapped there.

cdef extern from *:
    """
    #include <errno.h>
    #include <link.h>
    #include <sys/mman.h>
    #include <sys/syscall.h>
    #include <unistd.h>

    /* Linux reads the signal mask before it rejects the invalid action. The error code therefore tells whether the
       address is readable, with no risk of a segmentation fault. */
    static int hipb_is_readable(uintptr_t address) {
        uintptr_t word = address & ~(uintptr_t)7;
        return word && syscall(SYS_rt_sigprocmask, ~0, word, NULL, (size_t)8) == -1 && errno == EINVAL;
    }

    /* GPU drivers map device memory into the process without making it readable. */
    static int hipb_is_mapped(uintptr_t address) {
        return msync((void *)(address & -(uintptr_t)getpagesize()), 1, MS_ASYNC) == 0;
    }

    static int hipb_segment_holds(struct dl_phdr_info *object, size_t size, void *address) {
        int is_main_program = !object->dlpi_name[0];
        for (int i = 0; i < object->dlpi_phnum; ++i) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
            if (segment->p_type == PT_LOAD && (is_main_program || (segment->p_flags & PF_X)) &&
                (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
                return 1;
        }
        return 0;
    }

    /* Whether the address is in the interpreter's executable, or in the code of a shared library. */
    static int hipb_is_program(uintptr_t address) { return dl_iterate_phdr(hipb_segment_holds, (void *)address); }
    """
    bint is_readable "hipb_is_readable"(uintptr_t address)
    bint is_mapped "hipb_is_mapped"(uintptr_t address)
    bint is_program "hipb_is_program"(uintptr_t address)

cdef uint64_t NULL_PAGE_END = 4096
cdef uint64_t ADDRESS_SPACE_END = 1ULL << 57
cdef uint64_t LOWEST_DEVICE_ADDRESS = 1ULL << 32
# People write numbers below this, and most memory lies above it. Some interpreters have their heap below it too.
cdef uint64_t USUAL_NUMBERS_END = 1ULL << 40

cdef uint64_t last_data_address = 0


cdef inline bint is_in_address_space(uint64_t address) noexcept:
    return NULL_PAGE_END <= address < ADDRESS_SPACE_END


cdef bint can_hold_value(number, size_t alignment) except -1:
    """Whether the int `number` can be the address of a value in host memory."""
    if not NULL_PAGE_END <= number < ADDRESS_SPACE_END:
        return False
    cdef uintptr_t address = number
    if address % alignment or not is_readable(address):
        return False
    # A loop passes the same address each time, and the walk through all libraries is slow.
    if address != atomic_load(&last_data_address) and is_program(address):
        return False
    atomic_store(&last_data_address, address)
    return True


cdef int warn_of_ambiguity(message) except -1:
    import_late("warnings").warn(message, RuntimeWarning)
    return 0
