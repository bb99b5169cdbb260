// JupyterLab runs this file when it starts. It adds theme.css to the page, and has no plugins.
// A notebook could not bring the stylesheet itself: JupyterLab strips it from untrusted outputs.

const wavelabStyle = document.createElement("link");
wavelabStyle.rel = "stylesheet";
wavelabStyle.href = new URL("theme.css", document.currentScript.src);
document.head.append(wavelabStyle);

// JupyterLab expects each extension to register a module container under its name.
window._JUPYTERLAB = { ...window._JUPYTERLAB, wavelab: { init() {} } };
