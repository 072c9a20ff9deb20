// The theme, page size, assets and mocks. The host page supplies them; an export has a file of its own in this place.
export default globalThis.uiproofEnvironment;
