export default {
  // The built files work from any folder of any site.
  base: './',
  // three.js alone is over Vite's 500 kB.
  build: { chunkSizeWarningLimit: 1000 },
  // The server reloads the game by itself, and the client is told.
  server: { watch: { ignored: ['**/game/**', '**/.world/**'] } },
};
