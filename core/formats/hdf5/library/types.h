#pragma once

#include "core/formats/hdf5/facts.h"
#include "core/formats/hdf5/library/calls.h"

/// Between the library's types and dtypes. Every call needs a Turn.
namespace loupe::hdf5 {

/// How the values of one type are read and written.
struct TypeMap {
    enum class Form : std::uint8_t {
        Stored,     ///< The file's own bytes, but for the fixups.
        Converted,  ///< A number that the library converts.
        Text,       ///< Of variable length.
        List,
        Reference,
        RegionReference,
        Record,
        Array,
    };

    Form form = Form::Stored;
    DType dtype;
    /// The type to give the library, and its size.
    Id memory;
    std::size_t memory_bytes = 0;
    std::vector<Fixup> fixups;
    /// The fields of a record, in the dtype's order, or the element of a list or an array.
    std::vector<TypeMap> parts;
    /// Within `memory` of a record.
    std::size_t offset_bytes = 0;
    /// Unless it has handles.
    std::size_t file_bytes = 0;
    std::string warning;
};

/// Throws NotImplemented, with the name of the type, if it cannot be shown.
TypeMap map_type(hid_t file_type);
/// For the classes that are one number: integer, bit field, time, float, enum.
TypeMap map_number(hid_t file_type);
/// As it is, with nothing to fix.
TypeMap map_stored(hid_t file_type, DType dtype);

/// A dataset's or an attribute's elements, with an array type unfolded into further axes.
struct Elements {
    /// Nothing for a type that cannot be shown.
    std::optional<TypeMap> map;
    ElementType type;
    std::optional<Shape> shape;
    int item_axes = 0;
};
Elements elements_of(hid_t file_type, const std::optional<Shape>& shape);
/// For the map of an array.
Shape with_item_axes(const Shape& shape, const TypeMap& map);

/// The type that h5py would store, for a dtype that is `storable_as` itself.
Id type_to_store(DType dtype, TextForm form = TextForm::Variable);

/// Nothing for a null dataspace.
std::optional<Shape> shape_of(hid_t space);
Id space_of(const Shape& shape);

/// As the file has it.
std::string member_name(hid_t type, unsigned index);

}  // namespace loupe::hdf5
