#include "core/formats/hdf5/library/driver.h"

#include <algorithm>
#include <compare>
#include <limits>

#include "core/io/io_error.h"

namespace loupe::hdf5 {
namespace {

constexpr haddr_t highest_address = std::numeric_limits<std::int64_t>::max();

struct OpenFile : H5FD_t {
    Driver* driver;
    /// Unlike the address of a driver, it never comes again.
    std::uint64_t number;
    haddr_t allocated_end;
};

/// Set only within `open_file`, so that no file which a file names can be opened.
Driver* driver_to_open = nullptr;
std::uint64_t opening_count = 0;

OpenFile& own(H5FD_t* file) {
    return *static_cast<OpenFile*>(file);
}

const OpenFile& own(const H5FD_t* file) {
    return *static_cast<const OpenFile*>(file);
}

/// No exception may pass through the library.
template <class Action>
herr_t guarded(haddr_t address, std::size_t size, Action action) noexcept {
    try {
        if (address > highest_address || size > highest_address - address) {
            throw Error(ErrorKind::BadFile, "it points far beyond the end of the file");
        }
        action(static_cast<std::int64_t>(address));
        return 0;
    } catch (...) {
        report_cause(Error::from(std::current_exception()));
        return -1;
    }
}

H5FD_class_t driver_class() {
    H5FD_class_t callbacks{};
#if H5_VERSION_GE(1, 14, 0)
    callbacks.version = H5FD_CLASS_VERSION;
    callbacks.value = 400;  // 256 to 511 are for drivers that are not registered.
#endif
    callbacks.name = "tensorloupe";
    callbacks.maxaddr = highest_address;
    callbacks.fc_degree = H5F_CLOSE_WEAK;
    callbacks.open = [](const char*, unsigned, hid_t, haddr_t) -> H5FD_t* {
        return driver_to_open == nullptr ? nullptr : new (std::nothrow) OpenFile{{}, driver_to_open, opening_count, 0};
    };
    callbacks.close = [](H5FD_t* file) {
        delete &own(file);
        return 0;
    };
    callbacks.cmp = [](const H5FD_t* a, const H5FD_t* b) {
        const auto order = own(a).number <=> own(b).number;
        return std::is_lt(order) ? -1 : static_cast<int>(std::is_gt(order));
    };
    // Without a sieve buffer or an accumulator, raw data goes straight to `read` and `write`.
    callbacks.query = [](const H5FD_t*, unsigned long* features) {
        *features = H5FD_FEAT_SUPPORTS_SWMR_IO;
        return 0;
    };
    callbacks.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return own(file).allocated_end; };
    callbacks.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
        own(file).allocated_end = end;
        return 0;
    };
    callbacks.get_eof = [](const H5FD_t* file, H5FD_mem_t) {
        return static_cast<haddr_t>(own(file).driver->size_bytes());
    };
    callbacks.read = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t address, std::size_t size, void* bytes) {
        return guarded(address, size, [&](std::int64_t offset) {
            own(file).driver->read(type == H5FD_MEM_DRAW, offset, {static_cast<std::byte*>(bytes), size});
        });
    };
    callbacks.write = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t address, std::size_t size, const void* bytes) {
        return guarded(address, size, [&](std::int64_t offset) {
            own(file).driver->write(type == H5FD_MEM_DRAW, offset, {static_cast<const std::byte*>(bytes), size});
        });
    };
    callbacks.truncate = [](H5FD_t* file, hid_t, hbool_t) {
        return guarded(own(file).allocated_end, 0, [&](std::int64_t end) { own(file).driver->extend(end); });
    };
    const H5FD_mem_t free_lists[] = H5FD_FLMAP_DICHOTOMY;
    std::ranges::copy(free_lists, callbacks.fl_map);
    return callbacks;
}

hid_t driver_id() {
    static const H5FD_class_t callbacks = driver_class();
    static const hid_t id = check(H5FDregister(&callbacks));
    return id;
}

}  // namespace

Driver::Driver(Host& host) : host_(host), opened_(host.open()), size_bytes_(opened_.opening.size_bytes) {
    if (!writes() && !opened_.file && !opened_.opening.is_remote)
        throw Error(ErrorKind::Io, "cannot open: too many files are open");
    if (opened_.opening.superblock) overlays_.push_back(*opened_.opening.superblock);
    start_call();
}

Id Driver::open_file() {
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_driver(access, driver_id(), nullptr));
    check(H5Pset_page_buffer_size(access, 0, 0, 0));
    // A write must fail at once, not when its dataset is closed.
    constexpr std::size_t cache_slots = 101;
    check(H5Pset_cache(access, 0, writes() ? 0 : cache_slots, writes() ? 0 : cached_chunk_bytes, 0));
    unsigned mode = writes() ? H5F_ACC_RDWR : H5F_ACC_RDONLY;
    if (opened_.opening.superblock) {
        // This mode lets addresses pass the end that the superblock gives, which a live writer updates late.
        mode |= H5F_ACC_SWMR_READ;
        check(H5Pset_metadata_read_attempts(access, 16));
    }
    const bool creates = opened_.opening.mode == Opening::Mode::Create;
    const Id creation(H5Pcreate(H5P_FILE_CREATE));
    if (creates) {
        // The first format that holds attributes of any size.
        check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
        check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    }
    driver_to_open = this;
    ++opening_count;
    const hid_t file =
        creates ? H5Fcreate("the file", H5F_ACC_TRUNC, creation, access) : H5Fopen("the file", mode, access);
    driver_to_open = nullptr;
    return Id(file);
}

void Driver::start_call() {
    // A guess at the size of metadata makes a read longer than what is used of it.
    constexpr std::int64_t times_over = 16;
    countable_bytes_ = times_over * std::min(size_bytes_, INT64_MAX / times_over);
}

std::optional<platform::Extent> Driver::trace_raw_read(const std::function<void()>& action) {
    std::optional<platform::Extent> extent;
    trace_ = &extent;
    action();
    trace_ = nullptr;
    return extent;
}

void Driver::throw_if_write_failed() const {
    if (write_failure_) throw Error(*write_failure_);
}

void Driver::read(bool is_raw, std::int64_t offset_bytes, std::span<std::byte> bytes) {
    if (is_raw && trace_ != nullptr) {
        *trace_ = {offset_bytes, std::ssize(bytes)};
        return;
    }
    // The library guesses the size of metadata, and may ask for more than there is.
    const std::size_t present = read_present(offset_bytes, bytes);
    if (is_raw && !writes() && present < bytes.size()) throw Error(ErrorKind::BadFile, "the file is truncated");
    std::ranges::fill(bytes.subspan(present), std::byte{0});
    for (const Overlay& overlay : overlays_) {
        const std::int64_t begin = std::max(offset_bytes, overlay.offset_bytes);
        const std::int64_t end =
            std::min(offset_bytes + std::ssize(bytes), overlay.offset_bytes + std::ssize(overlay.bytes));
        if (begin >= end) continue;
        std::copy_n(overlay.bytes.begin() + (begin - overlay.offset_bytes), end - begin,
                    bytes.begin() + (begin - offset_bytes));
    }
}

std::size_t Driver::read_present(std::int64_t offset_bytes, std::span<std::byte> bytes) {
    std::size_t present = 0;
    if (opened_.file) {
        present = attempt_io("", "read", [&] { return opened_.file->read(offset_bytes, bytes); });
    } else {
        const Buffer some = host_.read({offset_bytes, std::ssize(bytes)});
        present = some.size();
        std::ranges::copy(some, bytes.begin());
    }
    const std::int64_t counted_bytes = std::min(static_cast<std::int64_t>(present), countable_bytes_);
    countable_bytes_ -= counted_bytes;
    host_.count_work(counted_bytes);
    return present;
}

void Driver::write(bool is_raw, std::int64_t offset_bytes, std::span<const std::byte> bytes) {
    if (!try_write([&] { host_.write(offset_bytes, bytes); })) {
        if (is_raw) throw_if_write_failed();
        overlays_.push_back({offset_bytes, {bytes.begin(), bytes.end()}});
    }
    host_.count_work(std::ssize(bytes));
    size_bytes_ = std::max(size_bytes_, offset_bytes + std::ssize(bytes));
}

void Driver::extend(std::int64_t size_bytes) {
    if (size_bytes <= size_bytes_) return;
    try_write([&] { host_.extend(size_bytes); });
    size_bytes_ = size_bytes;
}

bool Driver::try_write(const std::function<void()>& action) {
    if (!writes()) throw Error(ErrorKind::Internal, "the file is open for reading only");
    if (write_failure_) return false;
    try {
        action();
    } catch (const Error& error) {
        write_failure_ = error;
    }
    return !write_failure_;
}

}  // namespace loupe::hdf5
