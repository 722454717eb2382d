#include "tests/core/formats/hdf5/saving.h"

#include <QTest>

#include "core/io/save/save.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"

namespace loupe::test {

void save(const Sample& sample, const Container& container, const std::vector<StorageChange>& changes,
          const std::vector<StructureEdit>& edits, bool in_place) {
    Progress progress;
    const auto transaction = in_place ? begin_patch(sample.path(), "sample", progress)
                                      : begin_save(sample.path(), sample.path(), "sample", progress);
    container.save({changes, edits}, *transaction, progress);
    transaction->commit();
    QCOMPARE(progress.fraction(), 1.0);
}

SourcePtr source_of(Tensor values) {
    return std::make_shared<MemorySource>(std::move(values));
}

SourcePtr text_source(const std::string& text) {
    return source_of(Tensor::from_data_and_shape(std::vector{text}, Shape{}));
}

void write_with_scale(hid_t file) {
    const Id values =
        write_dataset(file, "w", random_bits({2, 3}, DType::Int32).view(), chunked({1, 3}, {H5Z_FILTER_DEFLATE}));
    const Id scale = write_dataset(file, "x", Tensor::from_data_and_shape<int>({4, 5, 6}, {3}).view());
    write_attribute(scale, "units", string_type(1), space_for({}), "m");
    hobj_ref_t reference = 0;
    check(H5Rcreate(&reference, file, "x", H5R_OBJECT, -1));
    const std::array<hvl_t, 2> lists{{{0, nullptr}, {1, &reference}}};
    write_attribute(values, "DIMENSION_LIST", Id(H5Tvlen_create(H5T_STD_REF_OBJ)), space_for({2}), lists.data());
    std::array<hobj_ref_t, 2> user{0, 1};
    check(H5Rcreate(user.data(), file, "w", H5R_OBJECT, -1));
    const Id type(H5Tcreate(H5T_COMPOUND, sizeof user));
    check(H5Tinsert(type, "dataset", 0, H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", sizeof reference, H5T_NATIVE_UINT64));
    write_attribute(scale, "REFERENCE_LIST", type, space_for({1}), user.data());
}

std::string second_axis_of(const Container& container, const std::string& name) {
    const AxisInfo axis = container.axes(name).at(1);
    return axis.name + " " + axis.units + " " + (axis.coordinates ? text_of(*axis.coordinates) : "none");
}

}  // namespace loupe::test
