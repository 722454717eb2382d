#pragma once

#include <QString>

#include <memory>

#include "core/document/document.h"

namespace loupe::ui {

/// The page of a tab that is no tensor or overview of an open file. It is also a QWidget.
class GuestPage {
public:
    virtual ~GuestPage() = default;

    virtual QString title() const = 0;
    /// For the tab's tooltip.
    virtual QString address() const = 0;
    /// The open file that Save, Undo and their like act on. The tab closes with it.
    virtual std::shared_ptr<Document> document() const = 0;
    /// Whether it shows values of that file, which may be another.
    virtual bool reads(const Document& file) const = 0;
};

}  // namespace loupe::ui
