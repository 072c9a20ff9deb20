import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import "./base.css";
import App from "./App.jsx";

createRoot(document.getElementById("root")).render(
  <HashRouter>
    <App />
  </HashRouter>,
);
