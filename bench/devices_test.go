package bench

import _ "github.com/trefoil-cl/trefoil/internal/devicetest" // so that $TREFOIL_DEVICE can choose an installed driver
