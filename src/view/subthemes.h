#pragma once

#include "kindred/view/view.h"

/* Leaves in the cluster only the taken members that are in that sub-theme, with their scores there. */
Status view_narrow_to_subtheme(View *view, size_t cluster, Str subtheme);
