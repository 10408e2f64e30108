// Lets `npm start` and `npm test` work in a fresh clone.
await import("./install.mjs");
await import("./build.mjs");
