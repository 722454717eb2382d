#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace loupe::ui {

/// A way out that comes with a message.
struct Offer {
    QString text;
    std::function<void()> take;
};

using Offers = std::vector<Offer>;

}  // namespace loupe::ui
