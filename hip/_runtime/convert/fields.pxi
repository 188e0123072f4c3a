@cython.final
cdef class Field:
    """One field of a struct. A refused value leaves the struct as it was."""
    cdef readonly str name
    cdef type owner
    cdef Py_ssize_t offset  # in bits for a bit-field
    cdef int bits
    cdef object plan
    cdef Codec made

    def __init__(self, type owner, plan):
        self.owner, self.plan, self.name = owner, plan, plan["name"]
        self.offset, self.bits = plan["offset"], plan["bits"]

    cdef Codec codec(self):
        # The codec is made at first use, because a struct may point to its own class.
        if self.made is None:
            made = make_codec(self.plan["value"])
            with cython.critical_section(self):
                if self.made is None:  # another thread may have made one meanwhile, and be using it
                    self.made = made
        return self.made

    cdef char *place(self, record) except NULL:
        if not isinstance(record, self.owner):
            raise TypeError(f"{self.name} is a field of {self.owner.__name__}, not of {type_name(record)}")
        return <char *>storage_of(record) + (self.offset // 8 if self.bits else self.offset)

    def __get__(self, record, kind):
        if record is None:
            return self
        cdef char *place = self.place(record)
        if self.bits:
            return self.load_bits(place)
        loaded = self.load(record)
        if type(loaded) is not list:
            return loaded
        return import_late("hip._runtime.array_field").ArrayField(
            lambda: self.load(record),
            lambda items: self.__set__(record, items),
            fixed=isinstance(self.made, ArrayCodec),
        )

    cdef object load(self, Struct record):
        cdef Codec codec = self.codec()
        if isinstance(codec, (NumberCodec, EnumCodec)):
            return codec.load(self.place(record), record)
        with cython.critical_section(kept_table(record)):
            return codec.load(self.place(record), record)

    def __set__(self, record, value):
        cdef char *place = self.place(record)
        try:
            if self.bits:
                with cython.critical_section(root_of(record)):  # other bit-fields share the bytes
                    self.store_bits(value, place)
            elif isinstance(self.codec(), (NumberCodec, EnumCodec)):
                self.made.store(value, place, NULL)
            else:
                self.store(record, value, place)
        except REFUSALS as error:
            raise locate(error, f"{self.owner.__name__}.{self.name}")

    cdef int store(self, Struct record, value, char *place) except -1:
        cdef Holder holder = Holder(), temporary = Holder()
        cdef Kept kept = Kept()
        cdef void *staged = scratch(&temporary.keep, self.made.size)
        kept.view = unknown_view(NULL)
        if isinstance(self.made, StructCodec):
            value = (<StructCodec>self.made).from_values(value)
            if isinstance(value, Struct):
                (<StructCodec>self.made).address(value, &holder.keep)  # this refuses a wrong class or a NULL pointer
                return copy_into(record, place, value, self.made.size)
        if self.plan["function_offset"] is not None and isinstance(value, (tuple, list)):
            value = PendingArguments(value, self.plan["function_offset"] - self.offset, self.plan["as_extra"])
        elif isinstance(self.made, PointerCodec):
            (<PointerCodec>self.made).view(value, &kept.view, &holder.keep)
            if kept.view.size == 0:
                require_memory(value)
            (<void **>staged)[0] = kept.view.address
        else:
            self.made.store(value, staged, &holder.keep)
        kept.value, kept.objects = value, holder.taken()
        with cython.critical_section(kept_table(record)):
            memcpy(place, staged, self.made.size)
            return set_kept(record, place, kept) if kept.objects or self.made.size == sizeof(void *) else 0

    cdef Number bit_range(self):
        cdef Number number = number_named(self.plan["value"]["code"])
        number.low, number.high = 0, (<uint64_t>-1) >> (64 - self.bits)
        if number.kind == SIGNED:
            number.high >>= 1
            number.low = -<int64_t>number.high - 1
        return number

    cdef object load_bits(self, const char *place):
        cdef int shift = self.offset % 8
        cdef uint64_t word = read_bits(place, UNSIGNED, (shift + self.bits + 7) // 8) >> shift << (64 - self.bits)
        if self.bit_range().kind == SIGNED:
            return <int64_t>word >> (64 - self.bits)
        return word >> (64 - self.bits)

    cdef int store_bits(self, value, char *place) except -1:
        cdef Number number = self.bit_range()
        cdef int shift = self.offset % 8, size = (shift + self.bits + 7) // 8
        cdef uint64_t mask = (<uint64_t>-1) >> (64 - self.bits) << shift
        cdef uint64_t new = integer_bits(value, &number) << shift & mask
        write_bits(place, <uint64_t>read_bits(place, UNSIGNED, size) & ~mask | new, size)
        return 0

    def __repr__(self):
        return f"<field {self.name!r} of {self.owner.__name__}>"
