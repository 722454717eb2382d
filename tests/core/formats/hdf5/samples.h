#pragma once

#include <QTemporaryDir>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/formats/container.h"
#include "core/formats/hdf5/library/calls.h"

/// Writing and reading test files with the HDF5 library itself.
namespace loupe::test {

using hdf5::check;
using hdf5::Id;

/// Changes a dataset's creation properties.
using Options = std::function<void(hid_t)>;

/// Filters by id, in the order that they are applied. Unknown ones are optional, and so are skipped.
Options chunked(const Shape& chunk, const std::vector<int>& filters = {});

/// Seeded random bits; with `mask`, only those of each byte.
Tensor random_bits(const Shape& shape, DType dtype, std::uint8_t mask = 0xff);

/// The type that h5py would store, in the machine's byte order or the other.
Id type_for(DType dtype, bool swapped = false);

/// Of a fixed size, or H5T_VARIABLE.
Id string_type(std::size_t size, H5T_cset_t characters = H5T_CSET_UTF8);

Id space_for(const Shape& shape);

Id create_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape, const Options& options = {});
Id create_group(hid_t parent, const std::string& name);
void write_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values);

/// Writes contiguous values at `origin`, or at the start.
void write_values(hid_t dataset, const ConstTensorView& values, const Dims& origin = {});
Id write_dataset(hid_t parent, const std::string& name, const ConstTensorView& values, const Options& options = {});

/// All of it, from items in the dataset's own type.
Id write_raw(hid_t parent, const std::string& name, hid_t type, const Shape& shape, const void* items,
             const Options& options = {});

/// A small dataset of each kind of element that is not a plain number, and the texts of their values.
void write_every_type(hid_t file, const Options& options = {});
const std::map<std::string, std::string>& texts_of_every_type();
/// The values, with spaces between.
std::string text_of(const Source& source);

/// As a dataset "w" of 8×8 in gzip chunks, of which the one at [4:, 4:] cannot be decoded.
void write_with_damaged_chunk(hid_t parent, const ConstTensorView& values);

bool same_bits(const ConstTensorView& a, const ConstTensorView& b);

/// A file in a folder of its own.
class Sample {
public:
    struct Settings {
        bool newest_format = false;
        hsize_t user_block_bytes = 0;
    };

    Sample();
    Sample(const std::function<void(hid_t)>& write, const Settings& settings);
    explicit Sample(const std::function<void(hid_t)>& write) : Sample(write, {}) {}

    std::string path(const std::string& name = "a.h5") const { return folder_.path().toStdString() + "/" + name; }
    Id create(const Settings& settings) const;
    Id open_with_library(unsigned mode = H5F_ACC_RDONLY) const;
    /// By H5Dread.
    Tensor reference(const std::string& name, DType dtype) const;

    std::unique_ptr<Container> open(bool follows_external = false) const;

    std::string bytes() const;
    void overwrite(std::int64_t offset_bytes, std::string_view bytes) const;

private:
    QTemporaryDir folder_;
};

}  // namespace loupe::test
