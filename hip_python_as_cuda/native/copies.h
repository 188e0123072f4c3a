// The copies, and the surfaces of arrays, that HIP has only in another form.
#pragma once

// HIP finds the devices from the addresses.
static hipError_t without_contexts(const CUDA_MEMCPY3D_PEER *peer, CUDA_MEMCPY3D &plain) {
    // The two have one layout, with reserved fields in the place of the contexts.
    static_assert(sizeof *peer == sizeof plain &&
                  offsetof(CUDA_MEMCPY3D_PEER, dstContext) == offsetof(CUDA_MEMCPY3D, reserved1));
    REQUIRE(peer);
    memcpy(&plain, peer, sizeof plain);
    plain.reserved0 = plain.reserved1 = nullptr;
    return hipSuccess;
}

static hipError_t copy_between_peers(const CUDA_MEMCPY3D_PEER *peer) {
    CUDA_MEMCPY3D plain;
    TRY(without_contexts(peer, plain));
    return hip_status(cuMemcpy3D(&plain));
}

static hipError_t copy_between_peers(const CUDA_MEMCPY3D_PEER *peer, CUstream stream) {
    CUDA_MEMCPY3D plain;
    TRY(without_contexts(peer, plain));
    return hip_status(cuMemcpy3DAsync(&plain, stream));
}

// ROCm 7.2 refuses a batch that has attributes, which CUDA demands. All of them are hints but the order of access.
template <class Target, class Source, class Attributes>
hipError_t copy_one_by_one(Target *targets, Source *sources, const size_t *sizes, size_t count, Attributes *attributes,
                           size_t attribute_count, size_t *failed, CUstream stream) {
    REQUIRE(targets && sources && sizes && count && attribute_count <= count && (attributes || !attribute_count));
    for (size_t i = 0; i < count; i++) {
        if (failed) *failed = i;
        TRY(hipMemcpyAsync((void *)targets[i], (const void *)sources[i], sizes[i], hipMemcpyDefault,
                           hip_stream(stream)));
    }
    if (failed) *failed = SIZE_MAX;
    bool reads_at_once = std::any_of(attributes, attributes + attribute_count, [](const Attributes &each) {
        return (int)each.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    });
    return reads_at_once ? hipStreamSynchronize(hip_stream(stream)) : hipSuccess;
}

// A place in an array, from which a run of bytes goes on into the rows that follow.
struct ArrayPlace {
    hipArray_t array;
    size_t x, y, row_bytes = 0;

    hipError_t require_room(size_t count) {
        hipChannelFormatDesc format{};
        hipExtent extent{};
        unsigned int flags;
        TRY(hipArrayGetInfo(&format, &extent, &flags, array));
        size_t rows = std::max<size_t>(extent.height, 1);
        row_bytes = extent.width * ((format.x + format.y + format.z + format.w) / 8);
        REQUIRE(x < row_bytes && y < rows && count <= (rows - y) * row_bytes - x);
        return hipSuccess;
    }

    void advance(size_t count) {
        y += (x + count) / row_bytes;
        x = (x + count) % row_bytes;
    }
};

// Calls `copy(done, width, height)` for each rectangle of a run: its first row's end, its whole rows, and the rest.
template <class Copy> hipError_t in_rectangles(ArrayPlace &place, size_t count, Copy copy) {
    TRY(place.require_room(count));
    for (size_t done = 0; done < count;) {
        size_t width = std::min(count - done, place.row_bytes - place.x);
        size_t height = width == place.row_bytes ? (count - done) / width : 1;
        TRY(copy(done, width, height));
        place.advance(width * height);
        done += width * height;
    }
    return hipSuccess;
}

static hipError_t copy_to_array(cudaArray_t array, size_t x, size_t y, const void *source, size_t count,
                                cudaMemcpyKind theirs, CUstream stream) {
    ArrayPlace to{(hipArray_t)array, x, y};
    hipMemcpyKind kind;
    CONVERT(theirs, kind);
    return in_rectangles(to, count, [&](size_t done, size_t width, size_t height) {
        return hipMemcpy2DToArrayAsync(to.array, to.x, to.y, (const char *)source + done, width, width, height, kind,
                                       hip_stream(stream));
    });
}

static hipError_t copy_from_array(void *target, cudaArray_const_t array, size_t x, size_t y, size_t count,
                                  cudaMemcpyKind theirs, CUstream stream) {
    ArrayPlace from{(hipArray_t)array, x, y};
    hipMemcpyKind kind;
    CONVERT(theirs, kind);
    return in_rectangles(from, count, [&](size_t done, size_t width, size_t height) {
        return hipMemcpy2DFromArrayAsync((char *)target + done, width, from.array, from.x, from.y, width, height, kind,
                                         hip_stream(stream));
    });
}

static hipError_t copy_between_arrays(cudaArray_t target, size_t target_x, size_t target_y, cudaArray_const_t source,
                                      size_t source_x, size_t source_y, size_t count, cudaMemcpyKind theirs) {
    ArrayPlace to{(hipArray_t)target, target_x, target_y}, from{(hipArray_t)source, source_x, source_y};
    hipMemcpyKind kind;
    CONVERT(theirs, kind);
    TRY(to.require_room(count));
    TRY(from.require_room(count));
    while (count) {
        size_t width = std::min({count, to.row_bytes - to.x, from.row_bytes - from.x});
        size_t height = width == to.row_bytes && width == from.row_bytes ? count / width : 1;
        TRY(hipMemcpy2DArrayToArray(to.array, to.x, to.y, from.array, from.x, from.y, width, height, kind));
        to.advance(width * height);
        from.advance(width * height);
        count -= width * height;
    }
    return hipSuccess;
}

static hipError_t create_surface(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    hipResourceDesc ours{hipResourceTypeArray};
    REQUIRE(surface && resource && resource->resType == CU_RESOURCE_TYPE_ARRAY && resource->res.array.hArray);
    ours.res.array.array = (hipArray_t)resource->res.array.hArray;
    return hipCreateSurfaceObject((hipSurfaceObject_t *)surface, &ours);
}
