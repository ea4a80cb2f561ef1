"""The worklist's one script. A static page has no other way to notice that no tick has replaced it."""

import base64
import hashlib

# The page is in the state `unverified` until this runs. A tick from the future means a wrong clock.
EXPIRY_SCRIPT = """
const page = document.getElementById("worklist");
function updateState() {
  const ageMinutes = (Date.now() - Date.parse(page.dataset.tickAt)) / 60000;
  page.dataset.state = ageMinutes > -10 && ageMinutes < page.dataset.maxAgeMinutes ? "current" : "expired";
}
updateState();
setInterval(updateState, 5000);
"""
EXPIRY_SCRIPT_SOURCE = (
    f"'sha256-{base64.b64encode(hashlib.sha256(EXPIRY_SCRIPT.encode()).digest()).decode()}'"
)
"""The `script-src` of a Content Security Policy that allows this script and no other."""
