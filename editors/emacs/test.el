;;; test.el --- Eglot against the real server  -*- lexical-binding: t -*-

;; In a copy of editors/sample: emacs --batch -f package-initialize -l syclcheck.el -l test.el

(defun wait-for (what condition)
  (with-timeout (60 (error "Never saw %s" what))
    (while (not (funcall condition))
      (accept-process-output nil 0.05)))
  (message "ok: %s" what))

(defun findings ()
  ;; Nothing is ever idle in batch mode, so do what the idle timers would.
  (eglot--signal-textDocument/didChange)
  (flymake-start)
  (mapconcat #'flymake-diagnostic-text (flymake-diagnostics) "\n"))

(find-file "scale.cpp")
(call-interactively #'eglot)
(wait-for "the finding" (lambda () (string-match-p "redundant-copy-in" (findings))))

(search-forward "accessor o")
;; rass gives hovers to clangd, which finds no SYCL headers here.
(if (member "clangd" (syclcheck-server))
    (wait-for "clangd's finding" (lambda () (string-match-p "file not found" (findings))))
  (let (shown)
    (eglot-hover-eldoc-function (lambda (text &rest _) (setq shown text)))
    (wait-for "the hover" (lambda () (string-match-p "address space: global" (or shown ""))))))

;; Accept the preferred action, as RET does.
(let ((completing-read-function
       (lambda (_prompt _choices _predicate _match _initial _history default &rest _) default))
      (last-nonmenu-event ?\r))
  (call-interactively #'eglot-code-actions))
(wait-for "the quick fix"
          (lambda ()
            (and (string-match-p "sycl::write_only, sycl::no_init};" (buffer-string))
                 (not (string-match-p "redundant-copy-in" (findings))))))
(eglot-shutdown (eglot-current-server))
