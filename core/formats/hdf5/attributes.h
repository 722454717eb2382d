#pragma once

#include "core/formats/container.h"
#include "core/formats/hdf5/finder.h"

namespace loupe::hdf5 {

/// As Container::attributes. The errors of a value that is read later start with the name of `home` and then `name`.
std::vector<Attribute> attributes_of(const Found& object, const std::shared_ptr<const File>& home,
                                     const std::string& name);

/// The exact values of these, with nothing for one that is absent or cannot be read.
std::vector<std::optional<Tensor>> attributes_named(Session& session, const std::string& path,
                                                    const std::vector<std::string>& names);

/// That of a single string; otherwise empty.
std::string text_in(const std::optional<Tensor>& value);

void set_attribute(Session& session, const std::string& path, const std::string& name, const ConstTensorView& values,
                   TextForm form = TextForm::Variable);

}  // namespace loupe::hdf5
