utils::globalVariables(".data")

new_plot <- function(data, ...) {
  check_installed("ggplot2", "draw plots")
  ggplot2::ggplot(data, ggplot2::aes(...)) +
    ggplot2::theme_bw(base_size = 11) +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank(), plot.title.position = "plot")
}

# Okabe and Ito's colours, which colour-blind readers can tell apart, with the pale yellow last.
safe_colours <- c(
  blue = "#0072B2",
  red = "#D55E00",
  green = "#009E73",
  pink = "#CC79A7",
  orange = "#E69F00",
  sky = "#56B4E9",
  black = "#000000",
  grey = "#999999",
  yellow = "#F0E442"
)

class_colours <- function(classes, aesthetics = "colour", labels = shorten, ...) {
  count <- length(classes)
  colours <- if (count <= length(safe_colours)) {
    unname(safe_colours)
  } else {
    grDevices::hcl.colors(count)
  }
  ggplot2::scale_discrete_manual(
    aesthetics,
    values = stats::setNames(colours[seq_len(count)], classes),
    labels = labels,
    limits = classes,
    ...
  )
}

# Cuts the middle, since long names tend to differ at one end.
shorten <- function(names, width = 28) {
  names <- as.character(names)
  long <- !is.na(names) & nchar(names) > width
  tail <- substring(names, nchar(names) - width %/% 3 + 1)
  replace(names, long, paste0(substr(names, 1, width - width %/% 3 - 3), "...", tail)[long])
}

most_names <- 60

# Row numbers on an axis: all are named while there is room to read them, and then the `marked`.
named_rows <- function(names, scale, marked = FALSE, at = seq_along(names)) {
  shown <- which(rep_len(marked, length(names)) | length(names) <= most_names)
  room <- ggplot2::expansion(0.015, 0.3)
  if (length(shown) == 0) {
    return(scale(expand = room))
  }
  guide <- ggplot2::guide_axis(check.overlap = length(names) > most_names)
  scale(breaks = at[shown], labels = shorten(names)[shown], expand = room, guide = guide)
}

name_size <- function(count) if (count > most_names) 7 else min(9, 220 / count)

small_names <- function(count) {
  ggplot2::theme(axis.text.y = ggplot2::element_text(size = name_size(count)))
}

upright_names <- function(count) {
  text <- ggplot2::element_text(size = name_size(count), angle = 90, hjust = 1, vjust = 0.5)
  ggplot2::theme(axis.text.x = text)
}

slanted_labels <- function() {
  ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 45, hjust = 1))
}
