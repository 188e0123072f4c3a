// The options and logs of loading and linking code, and the linker.
#pragma once

// A log that a program asked for with two options: its buffer, and the buffer's size.
struct JitLog {
    char *text = nullptr;
    size_t room = 0;
    void **size_option = nullptr;

    void write(const std::string &message) const {
        if (text && room) snprintf(text, room, "%s", message.c_str());
    }

    bool is_empty() const { return text && room && !*text; }

    // CUDA replaces the size with the amount that was written.
    void report_size() const {
        if (text && room && (size_t)*size_option == room) *size_option = (void *)strnlen(text, room);
    }
};

class JitOptions {
  public:
    // The driver and the runtime number their options alike.
    template <class Option> hipError_t read(unsigned int count, const Option *options, void **values) {
        REQUIRE(count <= MOST_ITEMS && (!count || (options && values)));
        given_values_ = values;
        for (unsigned int i = 0; i < count; i++) TRY(add((CUjit_option)options[i], values[i]));
        info_.write("");
        errors_.write("");
        return hipSuccess;
    }

    unsigned int count() const { return names_.size(); }
    hipJitOption *names() { return count() ? names_.data() : nullptr; }
    void **values() { return on_rocm() ? rocm_values_.data() : given_values_; }

    // Only NVIDIA's driver explains a failure, so elsewhere the error log gets the status.
    hipError_t logged(const char *step, hipError_t status) const {
        if (status && errors_.is_empty())
            errors_.write(std::string("error: ") + step + ": " + text_of(failed<CUresult>(status)));
        return status;
    }

    hipError_t finish(const char *step, hipError_t status) const {
        logged(step, status);
        info_.report_size();
        errors_.report_size();
        return status;
    }

  private:
    hipError_t add(CUjit_option option, void *&value) {
        switch (option) {
        case CU_JIT_INFO_LOG_BUFFER: info_.text = (char *)value; break;
        case CU_JIT_ERROR_LOG_BUFFER: errors_.text = (char *)value; break;
        case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: note_size(info_, value); break;
        case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: note_size(errors_, value); break;
        default: break;
        }
        // Programs written for AMD's layer pass HIP's own options too.
        auto ours = (hipJitOption)option;
        bool of_hip = ours == hipJitOptionIRtoISAOptExt || ours == hipJitOptionIRtoISAOptCountExt;
        REQUIRE(of_hip || option < CU_JIT_NUM_OPTIONS);
        // ROCm acts on none of CUDA's options. It refuses a value of 0, and dereferences the wall time.
        if (!of_hip && on_rocm()) return hipSuccess;
        if (!of_hip) CONVERT(option, ours);
        names_.push_back(ours);
        rocm_values_.push_back(value);
        return hipSuccess;
    }

    static void note_size(JitLog &log, void *&value) {
        log.room = (unsigned int)(size_t)value;
        log.size_option = &value;
    }

    std::vector<hipJitOption> names_;
    std::vector<void *> rocm_values_;
    void **given_values_ = nullptr;  // NVIDIA's driver writes its results into the program's own array
    JitLog info_, errors_;
};

// ROCm's runtime links only SPIR-V, so links go to hiprtc. A link keeps its options until it is destroyed.
struct Links {
    std::mutex lock;
    std::map<CUlinkState, std::shared_ptr<JitOptions>> options;
    std::atomic<size_t> inputs = 0;
};
static Links &links = *new Links;  // never destroyed: threads may outlive the library's statics

template <class Call> hipError_t with_link(CUlinkState link, Call call) {
    std::shared_ptr<JitOptions> options;
    {
        std::lock_guard guard(links.lock);
        if (auto place = links.options.find(link); place != links.options.end()) options = place->second;
    }
    return options ? call((hiprtcLinkState)link, *options) : hipErrorInvalidHandle;
}

static hipError_t create_link(unsigned int count, CUjit_option *names, void **values, CUlinkState *link) {
    auto options = std::make_shared<JitOptions>();
    REQUIRE(link);
    TRY(options->read(count, names, values));
    TRY(hip_status(hiprtcLinkCreate(options->count(), options->names(), options->values(), (hiprtcLinkState *)link)));
    std::lock_guard guard(links.lock);
    links.options[*link] = options;
    return hipSuccess;
}

// What NVRTC's getters give for relocatable code is HIP's bitcode, whatever a program calls it.
static hipJitInputType link_input(CUjitInputType theirs) {
    hipJitInputType ours;
    bool from_compiler = theirs == CU_JIT_INPUT_PTX || theirs == CU_JIT_INPUT_CUBIN;
    return from_compiler || convert(theirs, ours) ? hipJitInputLLVMBitcode : ours;
}

static hipError_t link_data(CUlinkState link, CUjitInputType type, void *data, size_t size, const char *name,
                            unsigned int count, CUjit_option *names, void **values) {
    JitOptions own;
    TRY(own.read(count, names, values));
    // ROCm writes each input to a file of its name, so inputs of one name would replace each other.
    std::string unique = "input" + std::to_string(++links.inputs);
    if (on_rocm()) name = unique.c_str();
    return with_link(link, [&](hiprtcLinkState state, JitOptions &options) {
        auto result =
            hiprtcLinkAddData(state, link_input(type), data, size, name, own.count(), own.names(), own.values());
        return options.logged("adding code to the link", hip_status(result));
    });
}

static hipError_t link_file(CUlinkState link, CUjitInputType type, const char *path, unsigned int count,
                            CUjit_option *names, void **values) {
    JitOptions own;
    REQUIRE(path);
    TRY(own.read(count, names, values));
    return with_link(link, [&](hiprtcLinkState state, JitOptions &options) {
        auto result = hiprtcLinkAddFile(state, link_input(type), path, own.count(), own.names(), own.values());
        return options.logged("adding a file to the link", hip_status(result));
    });
}

static hipError_t complete_link(CUlinkState link, void **image, size_t *size) {
    size_t unwanted;
    REQUIRE(image);
    return with_link(link, [&](hiprtcLinkState state, JitOptions &options) {
        return options.finish("linking", hip_status(hiprtcLinkComplete(state, image, size ? size : &unwanted)));
    });
}

static hipError_t destroy_link(CUlinkState link) {
    return with_link(link, [&](hiprtcLinkState state, JitOptions &) {
        {
            // First, since another thread may be given the same address as soon as the link is gone.
            std::lock_guard guard(links.lock);
            if (!links.options.erase(link)) return hipErrorInvalidHandle;  // another thread is destroying it
        }
        return hip_status(hiprtcLinkDestroy(state));
    });
}
