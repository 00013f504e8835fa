;;; syclcheck.el --- Findings in SYCL C++, through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this from your init file, then use M-x eglot in a C++ buffer.
;; Eglot runs one server for a project.  To keep clangd too, install the
;; multiplexer rass: pip install rassumfrassum

;;; Code:

(defun syclcheck-server (&rest _)
  "Return the command for syclcheck, beside clangd where that is possible."
  (if (and (executable-find "rass") (executable-find "clangd"))
      '("rass" "--" "clangd" "--" "syclcheck" "lsp")
    '("syclcheck" "lsp")))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '((c++-mode c++-ts-mode) . syclcheck-server)))

(provide 'syclcheck)
;;; syclcheck.el ends here
