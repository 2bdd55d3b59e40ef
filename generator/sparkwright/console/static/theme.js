// Not a module, so that it runs before the first paint and the other theme never flashes.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
